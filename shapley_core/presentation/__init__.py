"""Numbers and findings in plain words, alike in pages, figures and reports."""
