<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="gadget" guid="gadget">
  <CoSimulation modelIdentifier="gadget2" canHandleVariableCommunicationStepSize="true"/>
  <UnitDefinitions>
    <Unit name="m"/>
    <Unit name="s"/>
    <Unit name="turns"><BaseUnit rad="1" s="-1" factor="0.10471975511965977"/></Unit>
    <Unit name="C"><BaseUnit K="1" offset="273.15"/></Unit>
  </UnitDefinitions>
  <TypeDefinitions>
    <SimpleType name="Length"><Real unit="m"/></SimpleType>
    <SimpleType name="Fault"><Enumeration>
      <Item name="none" value="0"/>
      <Item name="error" value="1"/>
      <Item name="fatal" value="2"/>
      <Item name="discard" value="3"/>
      <Item name="crash" value="4"/>
      <Item name="exit" value="5"/>
      <Item name="hang" value="6"/>
      <Item name="warning" value="7"/>
    </Enumeration></SimpleType>
  </TypeDefinitions>
  <DefaultExperiment stepSize="1"/>
  <ModelVariables>
    <ScalarVariable name="time" valueReference="0" causality="independent"><Real/></ScalarVariable>
    <ScalarVariable name="u" valueReference="1" causality="input"><Real start="0.5"/></ScalarVariable>
    <ScalarVariable name="x" valueReference="2" causality="output" initial="exact" description="integral of u"><Real start="0" declaredType="Length"/></ScalarVariable>
    <ScalarVariable name="y" valueReference="3" causality="output"><Real/></ScalarVariable>
    <ScalarVariable name="gain" valueReference="4" causality="parameter" variability="tunable"><Real start="1"/></ScalarVariable>
    <ScalarVariable name="bias" valueReference="5" causality="parameter" variability="fixed"><Real start="0" min="-10" max="10"/></ScalarVariable>
    <ScalarVariable name="der(x)" valueReference="6" causality="local"><Real/></ScalarVariable>
    <ScalarVariable name="stop_at" valueReference="7" causality="parameter" variability="fixed"><Real start="1e300" unit="s"/></ScalarVariable>
    <ScalarVariable name="fault_at" valueReference="8" causality="parameter" variability="fixed"><Real start="1e300"/></ScalarVariable>
    <ScalarVariable name="fault" valueReference="9" causality="parameter" variability="fixed"><Enumeration start="0" declaredType="Fault"/></ScalarVariable>
    <ScalarVariable name="n" valueReference="10" causality="input" variability="discrete"><Integer start="0"/></ScalarVariable>
    <ScalarVariable name="total" valueReference="11" causality="output" variability="discrete"><Integer/></ScalarVariable>
    <ScalarVariable name="on" valueReference="12" causality="input" variability="discrete"><Boolean start="false"/></ScalarVariable>
    <ScalarVariable name="off" valueReference="13" causality="output" variability="discrete"><Boolean/></ScalarVariable>
    <ScalarVariable name="word" valueReference="14" causality="input" variability="discrete"><String start="world"/></ScalarVariable>
    <ScalarVariable name="greeting" valueReference="15" causality="output" variability="discrete"><String/></ScalarVariable>
    <ScalarVariable name="stop_time" valueReference="16" causality="output"><Real/></ScalarVariable>
    <ScalarVariable name="last.step[1]" valueReference="17" causality="output"><Real/></ScalarVariable>
    <ScalarVariable name="spin" valueReference="18" causality="output"><Real unit="turns"/></ScalarVariable>
    <ScalarVariable name="heat" valueReference="19" causality="output"><Real unit="C"/></ScalarVariable>
    <ScalarVariable name="rise" valueReference="20" causality="output"><Real unit="C" relativeQuantity="true"/></ScalarVariable>
  </ModelVariables>
  <ModelStructure/>
</fmiModelDescription>
