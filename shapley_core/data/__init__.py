"""A typed table -> the roles of its columns, suggestions and cautions."""
