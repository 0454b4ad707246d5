"""Steps that span several features, such as accepting an answer or publishing its result."""
