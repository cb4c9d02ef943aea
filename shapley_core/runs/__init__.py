"""The dashboard's runs: queued, carried out in the background, and kept under secret tokens."""
