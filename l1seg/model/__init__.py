"""A trained model: what it holds, how it is trained and stored, and what it says of a text."""
