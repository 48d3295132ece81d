"""What a class is getting wrong, and who is stuck."""
