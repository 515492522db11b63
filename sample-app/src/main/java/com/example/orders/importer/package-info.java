/** The handler and its failure rules: the part to copy. */
@NullMarked
package com.example.orders.importer;

import org.jspecify.annotations.NullMarked;
