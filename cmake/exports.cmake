# Each src/export/**/NAME_export.c is a type of `nsift export`.
nsift_registry(exports "^src/export/(.*/)?[a-z_0-9]+_export\\.c$")
