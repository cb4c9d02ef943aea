"""The cells of a column -> numbers, dates, truths or categories."""
