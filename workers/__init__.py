"""The work: repairing one document, calling models, and running jobs."""
