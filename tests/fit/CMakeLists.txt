leeway_suite(fit leeway_support)
