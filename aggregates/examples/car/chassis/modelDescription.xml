<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="chassis" guid="aggsim-example-chassis"
                     description="A quarter of a car's body">
  <CoSimulation modelIdentifier="chassis" canHandleVariableCommunicationStepSize="true"
                canInterpolateInputs="true" canGetAndSetFMUstate="true"/>
  <UnitDefinitions>
    <Unit name="m"/><Unit name="m/s"/><Unit name="N"/><Unit name="kg"/>
  </UnitDefinitions>
  <ModelVariables>
    <ScalarVariable name="z" valueReference="0" causality="output" initial="exact"
                    description="height"><Real start="0" unit="m"/></ScalarVariable>
    <ScalarVariable name="v" valueReference="1" causality="output" initial="exact"
                    description="upward speed"><Real start="0" unit="m/s"/></ScalarVariable>
    <ScalarVariable name="force" valueReference="2" causality="input"
                    description="from the suspension"><Real start="0" unit="N"/></ScalarVariable>
    <ScalarVariable name="mass" valueReference="5" causality="parameter" variability="fixed"
                    description="that the wheel carries"><Real start="400" unit="kg"/></ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="1" dependencies=""/>
      <Unknown index="2" dependencies=""/>
    </Outputs>
  </ModelStructure>
</fmiModelDescription>
