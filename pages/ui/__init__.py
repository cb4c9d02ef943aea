"""The parts that pages are made of. `scripts` has those that run in the browser."""
