<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="gadget" instantiationToken="gadget">
  <CoSimulation modelIdentifier="gadget3" canHandleVariableCommunicationStepSize="true"/>
  <UnitDefinitions>
    <Unit name="m"/>
    <Unit name="s"/>
    <Unit name="turns"><BaseUnit rad="1" s="-1" factor="0.10471975511965977"/></Unit>
    <Unit name="C"><BaseUnit K="1" offset="273.15"/></Unit>
  </UnitDefinitions>
  <TypeDefinitions>
    <Float64Type name="Length" unit="m"/>
    <EnumerationType name="Fault">
      <Item name="none" value="0"/>
      <Item name="error" value="1"/>
      <Item name="fatal" value="2"/>
      <Item name="discard" value="3"/>
      <Item name="crash" value="4"/>
      <Item name="exit" value="5"/>
      <Item name="hang" value="6"/>
      <Item name="warning" value="7"/>
    </EnumerationType>
  </TypeDefinitions>
  <DefaultExperiment stepSize="1"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent"/>
    <Float64 name="u" valueReference="1" causality="input" start="0.5"/>
    <Float64 name="x" valueReference="2" causality="output" initial="exact" description="integral of u" start="0" declaredType="Length"/>
    <Float64 name="y" valueReference="3" causality="output"><Alias name="why"/></Float64>
    <Float64 name="gain" valueReference="4" causality="parameter" variability="tunable" start="1"/>
    <Float64 name="bias" valueReference="5" causality="parameter" variability="fixed" start="0" min="-10" max="10"/>
    <Float64 name="der(x)" valueReference="6" causality="local"/>
    <Float64 name="stop_at" valueReference="7" causality="parameter" variability="fixed" start="1e300" unit="s"/>
    <Float64 name="fault_at" valueReference="8" causality="parameter" variability="fixed" start="1e300"/>
    <Enumeration name="fault" valueReference="9" causality="parameter" variability="fixed" start="0" declaredType="Fault"/>
    <Int32 name="n" valueReference="10" causality="input" variability="discrete" start="0"/>
    <Int32 name="total" valueReference="11" causality="output" variability="discrete"/>
    <Boolean name="on" valueReference="12" causality="input" variability="discrete" start="false"/>
    <Boolean name="off" valueReference="13" causality="output" variability="discrete"/>
    <String name="word" valueReference="14" causality="input" variability="discrete"><Start value="world"/></String>
    <String name="greeting" valueReference="15" causality="output" variability="discrete"/>
    <Float64 name="stop_time" valueReference="16" causality="output"/>
    <Float64 name="last.step[1]" valueReference="17" causality="output"/>
    <Float64 name="spin" valueReference="18" causality="output" unit="turns"/>
    <Float64 name="heat" valueReference="19" causality="output" unit="C"/>
    <Float64 name="rise" valueReference="20" causality="output" unit="C" relativeQuantity="true"/>
    <UInt64 name="size" valueReference="21" causality="structuralParameter" variability="fixed" start="3" max="10"/>
    <Binary name="blob" valueReference="22" causality="output"/>
    <Float32 name="vector" valueReference="30" causality="input" start="1 2 3" unit="m"><Dimension valueReference="21"/></Float32>
    <Float64 name="doubled" valueReference="40" causality="output" unit="m"><Dimension valueReference="21"/></Float64>
    <Int8 name="small" valueReference="50" causality="output" initial="exact" start="0 0 0 0"><Dimension start="2"/><Dimension start="2"/></Int8>
    <Boolean name="flags" valueReference="60" causality="output" initial="exact" start="false false"><Dimension start="2"/></Boolean>
  </ModelVariables>
  <ModelStructure/>
</fmiModelDescription>
