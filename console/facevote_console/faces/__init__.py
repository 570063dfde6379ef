"""Whatever needs the trainer. It runs in workers, so the console stays small and responsive."""
