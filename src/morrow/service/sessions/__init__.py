"""Past sessions: which project each belongs to, and searching them."""
