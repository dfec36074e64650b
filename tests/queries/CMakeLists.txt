leeway_suite(queries leeway_support)
