"""How the data shipped in `l1seg/data` is made."""
