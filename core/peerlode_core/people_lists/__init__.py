"""Lists of people as their keepers write them: a pool of reviewers, a roster, the authors of a manuscript."""
