"""Publishing to the Hugging Face Hub: staging, cards and uploads."""
