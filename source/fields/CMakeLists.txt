target_sources(sumac PRIVATE field.cc)
