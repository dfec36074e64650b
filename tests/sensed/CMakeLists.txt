leeway_suite(sensed leeway_support)
