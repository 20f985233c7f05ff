<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="timer" instantiationToken="timer">
  <CoSimulation modelIdentifier="timer" hasEventMode="true" canHandleVariableCommunicationStepSize="true"/>
  <UnitDefinitions>
    <Unit name="shift"><BaseUnit s="1" factor="28800"/></Unit>
  </UnitDefinitions>
  <DefaultExperiment stepSize="1"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent"/>
    <Float64 name="own_time" valueReference="1" causality="output"/>
    <Float64 name="lengths" valueReference="2" causality="output" description="changes of step length, plus 1"/>
    <Float64 name="ticks" valueReference="3" causality="output"/>
    <Float64 name="last_event" valueReference="4" causality="output"/>
    <Float64 name="drawn" valueReference="5" causality="output"/>
    <Float64 name="drawn48" valueReference="6" causality="output"/>
    <Float64 name="warm" valueReference="7" causality="output" description="298 + gear, set on leaving initialisation"/>
    <Float64 name="gear" valueReference="8" causality="input" variability="discrete" start="0"/>
    <Float64 name="seed" valueReference="9" causality="parameter" variability="fixed" start="0"/>
    <Float64 name="interval" valueReference="10" causality="parameter" variability="fixed" start="0"/>
    <Float64 name="alarm" valueReference="11" causality="parameter" variability="fixed" start="0" description="a time event"/>
    <Float64 name="bump" valueReference="12" causality="parameter" variability="fixed" start="0" description="a state event"/>
    <Float64 name="clocked" valueReference="13" causality="parameter" variability="fixed" start="0"/>
    <!-- clock -->
  </ModelVariables>
  <ModelStructure/>
</fmiModelDescription>
