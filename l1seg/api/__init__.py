"""The public functions, one for each command. Each checks its options and joins the steps."""
