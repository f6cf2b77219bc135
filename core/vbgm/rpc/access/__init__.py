"""How a client finds a server and each proves itself, through files that only the user can read."""
