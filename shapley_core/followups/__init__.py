contributions = None
