"""The studio: a page on the user's own machine, over the same jobs as the commands."""
