package io.ringcall.contract;

class LocalContractTest extends NativeContract {}
