"""Training of the models and tables that ship with naql, and of user-supplied ones."""
