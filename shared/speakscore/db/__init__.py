"""The database engine, the blob store and the migrations."""
