"""What the Games page offers: ready-made games, and games as tables of text."""
