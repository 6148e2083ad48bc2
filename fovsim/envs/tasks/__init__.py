"""What is sought, and how it is scored."""
