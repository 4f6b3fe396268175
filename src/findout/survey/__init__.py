"""Web research: sessions, surveys and the check of a report's citations."""
