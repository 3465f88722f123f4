"""Dataset readers, staging and the prepared form that training reads."""
