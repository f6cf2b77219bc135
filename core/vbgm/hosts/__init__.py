"""Setting up the adapters in their hosts, and doing the jobs that they ask for."""
