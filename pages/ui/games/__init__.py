"""The Games page's parts."""
