"""Reading mesh files. Only OBJ is read without a library that is slow to import."""
