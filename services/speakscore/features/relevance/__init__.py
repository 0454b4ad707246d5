"""What an answer in the speaker's own words says, and how far that answers the task."""
