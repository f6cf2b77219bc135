"""A timeline with its music: the user's own file, or a new one, with stems and markers added."""
