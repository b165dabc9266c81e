/* What NVIDIA's main tables hold, and how to record each. */
#ifndef NSIFT_IMPORT_TABLE_ROLES_H
#define NSIFT_IMPORT_TABLE_ROLES_H

typedef struct {
    const char *table;
    const char *holds;
    const char *allows; /* Skills. */
    const char *capture_option;
} table_role;

/* Ends with {0}. */
extern const table_role table_roles[];

/* NULL for any other table. A suffix such as _V2 is allowed. */
const table_role *table_role_of(const char *table);

#endif
