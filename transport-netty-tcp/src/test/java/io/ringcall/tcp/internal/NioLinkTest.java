package io.ringcall.tcp.internal;

import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OnNio.class)
class NioLinkTest extends LinkTest {}
