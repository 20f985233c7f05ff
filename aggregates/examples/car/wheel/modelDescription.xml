<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="wheel" guid="aggsim-example-wheel"
                     description="A wheel with its tyre and suspension">
  <CoSimulation modelIdentifier="wheel" canHandleVariableCommunicationStepSize="true"
                canInterpolateInputs="true" canGetAndSetFMUstate="true"/>
  <UnitDefinitions>
    <Unit name="m"/><Unit name="m/s"/><Unit name="N"/><Unit name="kg"/><Unit name="N/m"/><Unit name="N.s/m"/>
  </UnitDefinitions>
  <ModelVariables>
    <ScalarVariable name="z" valueReference="0" causality="output" initial="exact"
                    description="height"><Real start="0" unit="m"/></ScalarVariable>
    <ScalarVariable name="v" valueReference="1" causality="output" initial="exact"
                    description="upward speed"><Real start="0" unit="m/s"/></ScalarVariable>
    <ScalarVariable name="force" valueReference="2" causality="output"
                    description="on the chassis"><Real unit="N"/></ScalarVariable>
    <ScalarVariable name="z_above" valueReference="3" causality="input"
                    description="of the chassis"><Real start="0" unit="m"/></ScalarVariable>
    <ScalarVariable name="v_above" valueReference="4" causality="input"
                    description="of the chassis"><Real start="0" unit="m/s"/></ScalarVariable>
    <ScalarVariable name="mass" valueReference="5" causality="parameter" variability="fixed"
                    description="of the wheel"><Real start="40" unit="kg"/></ScalarVariable>
    <ScalarVariable name="spring" valueReference="6" causality="parameter" variability="fixed"
                    description="of the suspension"><Real start="15000" unit="N/m"/></ScalarVariable>
    <ScalarVariable name="damper" valueReference="7" causality="parameter" variability="fixed"
                    description="of the suspension"><Real start="1000" unit="N.s/m"/></ScalarVariable>
    <ScalarVariable name="tyre" valueReference="8" causality="parameter" variability="fixed"
                    description="its stiffness"><Real start="150000" unit="N/m"/></ScalarVariable>
    <ScalarVariable name="road" valueReference="9" causality="parameter" variability="fixed"
                    description="height of the kerb"><Real start="0.1" unit="m"/></ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="1" dependencies=""/>
      <Unknown index="2" dependencies=""/>
      <Unknown index="3" dependencies="4 5"/>
    </Outputs>
    <InitialUnknowns><Unknown index="3"/></InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
