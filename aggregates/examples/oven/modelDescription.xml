<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="oven" instantiationToken="aggsim-example-oven"
                     description="An electric oven that loses heat to the room and to the parts inside">
  <CoSimulation modelIdentifier="oven" canHandleVariableCommunicationStepSize="true"/>
  <UnitDefinitions>
    <Unit name="K"><BaseUnit K="1"/></Unit>
    <Unit name="W"><BaseUnit kg="1" m="2" s="-3"/></Unit>
    <Unit name="J"><BaseUnit kg="1" m="2" s="-2"/></Unit>
    <Unit name="J/K"><BaseUnit kg="1" m="2" s="-2" K="-1"/></Unit>
    <Unit name="W/K"><BaseUnit kg="1" m="2" s="-3" K="-1"/></Unit>
  </UnitDefinitions>
  <DefaultExperiment stepSize="10"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent"/>
    <Float64 name="power" valueReference="1" causality="input" start="0" unit="W" description="of the heater"/>
    <Float64 name="parts" valueReference="2" causality="input" start="0" description="how many are inside"/>
    <Float64 name="temperature" valueReference="3" causality="output" initial="exact" start="293.15" unit="K"
             min="0" description="of the air inside"/>
    <Float64 name="energy" valueReference="4" causality="output" initial="exact" start="0" unit="J"
             description="used so far"/>
    <Float64 name="room" valueReference="5" causality="parameter" variability="fixed" start="293.15" unit="K"
             min="0" description="temperature outside"/>
    <Float64 name="heat_capacity" valueReference="6" causality="parameter" variability="fixed" start="90000"
             unit="J/K" min="1" description="of the oven"/>
    <Float64 name="wall_loss" valueReference="7" causality="parameter" variability="fixed" start="25"
             unit="W/K" min="0.001" description="to the room"/>
    <Float64 name="part_loss" valueReference="8" causality="parameter" variability="fixed" start="30"
             unit="W/K" min="0" description="to each part inside"/>
  </ModelVariables>
  <ModelStructure>
    <Output valueReference="3" dependencies=""/>
    <Output valueReference="4" dependencies=""/>
  </ModelStructure>
</fmiModelDescription>
