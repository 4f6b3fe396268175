"""Model back ends: ask a role a question, and get an answer that fits a schema."""
