"""Options as users give them, in any interface, turned into a job."""
