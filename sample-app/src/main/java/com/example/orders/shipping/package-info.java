/** A slow handler of one message a call, with many calls at once. */
@NullMarked
package com.example.orders.shipping;

import org.jspecify.annotations.NullMarked;
