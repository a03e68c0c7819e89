"""A repository of operators, as the vendor's ops-math and ops-cv are: generating, testing and packaging them."""
