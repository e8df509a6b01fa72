"""The run file: schema, writing, reading, pedigree queries and export."""
