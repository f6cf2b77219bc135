"""Hit points as users type them, and as their editors and spreadsheets save them."""
