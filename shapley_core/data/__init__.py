"""The facts about a typed table, and the settings that follow from them. It makes no notes."""
