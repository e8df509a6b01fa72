"""Write a population's generations to a run file as it runs."""
