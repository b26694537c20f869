suites += {'server': files('../../tools/server/table_gate.cc', 'table_gate_test.cc')}
