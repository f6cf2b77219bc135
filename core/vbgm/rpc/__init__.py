"""gRPC: the server, how a client finds and proves itself to one, and what both agree on."""
