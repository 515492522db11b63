/** What only a demonstration needs: a broker, a warehouse that fails on cue, and a script. */
@NullMarked
package com.example.orders.demo;

import org.jspecify.annotations.NullMarked;
