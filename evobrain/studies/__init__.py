"""One function for each question that users ask. Each joins the science and returns a Dataset."""
