"""What all pages share: navigation, state, text, charts and progress."""
