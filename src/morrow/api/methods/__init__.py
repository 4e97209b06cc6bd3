"""What the methods do. A signature is the schema of its parameters, and a docstring its reference."""
